#!lua flags=no-cluster
-- One step of the migration from format 1. Returns the attempt that is under way, or 0 once the
-- store is migrated. A step of any other attempt does nothing, and every step can be repeated.
local step, attempt = unpack(ARGV, 1, 2)
if is_migrated then return 0 end
if step == 'begin' and not migration then
  -- From here on the scripts of release 1.0 refuse to write, so the history stands still.
  redis.call('MSET', 'lifectl:format', FORMAT, 'lifectl:migration', attempt)
  migration = attempt
end
if migration ~= attempt then return tonumber(migration or -1) end

if step == 'feed' then -- A last position, a uid, a first version and a size for each entry.
  local position = tonumber(redis.call('GET', 'lifectl:position') or 0)
  for i = 3, #ARGV, 4 do
    if tonumber(ARGV[i]) > position then publish(ARGV[i + 1], ARGV[i + 2], tonumber(ARGV[i + 3])) end
  end
elseif step == 'receipts' then -- An id's hash and its receipt for each.
  redis.call('HSET', 'lifectl:receipts', unpack(ARGV, 3))
elseif step == 'index' then -- A uid and a kind for each entity.
  for i = 3, #ARGV, 2 do
    redis.call('ZADD', 'lifectl:kind:' .. ARGV[i + 1], 0, ARGV[i])
    schedule(ARGV[i])
  end
elseif step == 'finish' then
  redis.call('UNLINK', 'lifectl:ids', 'lifectl:migration')
  return 0
end
return tonumber(attempt)
