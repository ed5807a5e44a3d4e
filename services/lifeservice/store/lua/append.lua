#!lua flags=no-cluster
-- Store a request once, stamp it, and mark its entity as due.
local channel, id, fingerprint, name, kind, lane, new_uid, staged, only_new, commands, lines =
  unpack(ARGV)

local function discard_staged()
  if new_uid == '' then return end
  for _, part in ipairs(PARTS) do redis.call('UNLINK', key(new_uid, part)) end
end

local first = redis.call('HGET', 'lifectl:ids', id)
if first then
  if not first:find(new_uid, 1, true) then discard_staged() end
  return { first:sub(1, #fingerprint) == fingerprint and 'stored' or 'conflict', first }
end

local uid = redis.call('HGET', 'lifectl:names', name)
local is_free = not uid or (count(uid, 'version') == 0 and not is_pending(uid))
if not is_free then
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
  for _, part in ipairs(PARTS) do redis.call('PERSIST', key(uid, part)) end
  redis.call('SETNX', 'lifectl:format', FORMAT)
  redis.call('HSET', 'lifectl:names', name, uid)
  redis.call('HSET', key(uid, 'head'), 'name', name, 'kind', kind)
end

local number = redis.call('HINCRBY', key(uid, 'head'), lane .. ':appended', 1)
redis.call('XADD', key(uid, lane .. ':commands'), entry_id(number),
  'id', id, 'time', string.format('%d', now()), 'commands', commands, 'lines', lines)
local receipt = string.format('%s %s %s %d', fingerprint, uid, lane, number)
redis.call('HSET', 'lifectl:ids', id, receipt)
redis.call('ZADD', 'lifectl:due', 0, uid)
notify(channel, uid)
return { 'stored', receipt }
