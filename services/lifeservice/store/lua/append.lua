#!lua flags=no-cluster
-- Store a request once, stamp it, and mark its entity as due.
local channel, id, id_hash, fingerprint, name, kind, lane, new_uid, staged, only_new,
  commands, lines, expected, metadata = unpack(ARGV)

local function discard_staged()
  if staged == '' then return end
  for _, part in ipairs(PARTS) do redis.call('UNLINK', key(new_uid, part)) end
end

local first = redis.call('HGET', 'lifectl:receipts', id_hash)
if first then
  if not first:find(new_uid, 1, true) then discard_staged() end
  return { first:sub(1, #fingerprint) == fingerprint and 'stored' or 'conflict', first }
end

local uid, time = owner(name), integer(now())
if uid then
  if uid ~= new_uid then discard_staged() end
  local its_kind = redis.call('HGET', key(uid, 'head'), 'kind')
  if its_kind ~= kind or only_new ~= '' then return { 'taken', its_kind } end
elseif new_uid == '' then
  return { 'missing', '' }
elseif not is_whole(new_uid, staged) then
  discard_staged()
  return { 'evicted', '' }
else
  uid = new_uid
  for part in staged:gmatch('(%S+)=') do redis.call('PERSIST', key(uid, part)) end
  redis.call('SETNX', 'lifectl:format', FORMAT)
  redis.call('HSET', 'lifectl:names', name, uid)
  redis.call('HSET', key(uid, 'head'), 'name', name, 'kind', kind)
  redis.call('ZADD', 'lifectl:kind:' .. kind, 0, uid)
  local forked = redis.call('HGET', key(uid, 'records'), 1)
  if forked then
    redis.call('HSET', key(uid, 'records'), 1, time .. ' ' .. forked)
    publish(uid, 1, 0)
  end
end

local stream = key(uid, lane .. ':commands')
local number = redis.call('HINCRBY', key(uid, 'head'), lane .. ':appended', 1)
redis.call('XADD', stream, entry_id(number), 'id', id, 'time', time, 'commands', commands,
  'lines', lines, 'expected', expected, 'metadata', metadata)
if number == 1 then shrink(stream) end
local receipt = string.format('%s %s %s %d', fingerprint, uid, lane, number)
redis.call('HSET', 'lifectl:receipts', id_hash, receipt)
schedule(uid)
notify(channel, uid)
return { 'stored', receipt }
