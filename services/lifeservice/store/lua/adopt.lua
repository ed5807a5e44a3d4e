#!lua flags=no-cluster
-- Give staged entities their names, and their commands their ids: all of them, or none.
-- After the uid and sizes of the staged ids come a name, a uid and sizes for each entity.
local staged_ids = key(ARGV[1], 'cache')

for i = 3, #ARGV, 3 do
  local owner = redis.call('HGET', 'lifectl:names', ARGV[i])
  if owner == ARGV[i + 1] then return { 'done', '' } end -- A repeat, after a lost reply.
  if owner then return { 'taken', ARGV[i] } end
  if not is_whole(ARGV[i + 1], ARGV[i + 2]) then return { 'evicted', '' } end
end
if not is_whole(ARGV[1], ARGV[2]) then return { 'evicted', '' } end

redis.call('SETNX', 'lifectl:format', FORMAT)
for i = 3, #ARGV, 3 do
  local uid = ARGV[i + 1]
  for _, part in ipairs(PARTS) do redis.call('PERSIST', key(uid, part)) end
  redis.call('HSET', 'lifectl:names', ARGV[i], uid)
  local due = is_pending(uid) and 0 or tonumber(redis.call('HGET', key(uid, 'head'), 'next_tick') or '')
  if due then redis.call('ZADD', 'lifectl:due', due, uid) end
end

if redis.call('EXISTS', staged_ids) == 1 and redis.call('RENAMENX', staged_ids, 'lifectl:ids') == 1 then
  redis.call('PERSIST', 'lifectl:ids')
else
  local ids = redis.call('HGETALL', staged_ids)
  for i = 1, #ids, 2 do redis.call('HSETNX', 'lifectl:ids', ids[i], ids[i + 1]) end
  redis.call('UNLINK', staged_ids)
end
return { 'done', '' }
