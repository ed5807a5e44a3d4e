#!lua flags=no-cluster
-- Store each of some requests once, stamp it, and mark its entity as due. The requests come as one
-- JSON list, which is quicker to send than their fields one by one.
local channel, time = ARGV[1], now()
local stamp, score = integer(time), integer(PENDING + time)

local function discard(uid, staged)
  for part in staged:gmatch('(%S+)=') do redis.call('UNLINK', key(uid, part)) end
end

local function append(id, id_hash, fingerprint, name, kind, lane, new_uid, staged, only_new,
  commands, lines, expected, metadata)

  local first = redis.call('HGET', 'lifectl:receipts', id_hash)
  if first then
    if not first:find(new_uid, 1, true) then discard(new_uid, staged) end
    return { first:sub(1, #fingerprint) == fingerprint and 'stored' or 'conflict', first }
  end

  local uid, is_busy = owner(name), false
  if uid then
    local its_kind, busy = unpack(redis.call('HMGET', key(uid, 'head'), 'kind', 'busy'))
    if uid ~= new_uid then discard(new_uid, staged) end
    if its_kind ~= kind or only_new ~= '' then return { 'taken', its_kind } end
    is_busy = busy == 'busy'
  elseif new_uid == '' then
    return { 'missing', '' }
  elseif not is_whole(new_uid, staged) then
    discard(new_uid, staged)
    return { 'evicted', '' }
  else
    uid = new_uid
    for part in staged:gmatch('(%S+)=') do redis.call('PERSIST', key(uid, part)) end
    redis.call('HSET', 'lifectl:names', name, uid)
    redis.call('HSET', key(uid, 'head'), 'name', name, 'kind', kind)
    redis.call('ZADD', 'lifectl:kind:' .. kind, '0', uid)
    redis.call('SETNX', 'lifectl:format', integer(FORMAT))
    local forked = staged ~= '' and redis.call('HGET', key(uid, 'records'), 1)
    if forked then
      redis.call('HSET', key(uid, 'records'), 1, stamp .. ' ' .. forked)
      publish(uid, 1, 0)
    end
  end

  local stream = key(uid, lane .. ':commands')
  local number = redis.call('HINCRBY', key(uid, 'head'), lane .. ':appended', '1')
  redis.call('XADD', stream, entry_id(number), 'id', id, 'time', stamp, 'commands', commands,
    'lines', lines, 'expected', expected, 'metadata', metadata)
  if number == 1 then shrink(stream) end
  local receipt = string.format('%s %s %s %d', fingerprint, uid, lane, number)
  redis.call('HSET', 'lifectl:receipts', id_hash, receipt)
  if lane == 'urgent' or not is_busy then redis.call('ZADD', 'lifectl:due', 'LT', score, uid) end
  notify(channel, uid)
  return { 'stored', receipt }
end

local results = {}
for i, request in ipairs(cjson.decode(ARGV[2])) do results[i] = append(unpack(request)) end
return results
