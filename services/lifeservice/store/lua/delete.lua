#!lua flags=no-cluster,allow-oom
-- Remove an entity. The hashes of its command ids stay, so that a late repeat cannot reach a
-- namesake. It runs on a full server, since deleting is how that is given room again.
local uid = ARGV[1]
local name, kind = unpack(redis.call('HMGET', key(uid, 'head'), 'name', 'kind'))
if not name then return end

if redis.call('HGET', 'lifectl:names', name) == uid then redis.call('HDEL', 'lifectl:names', name) end
redis.call('ZREM', 'lifectl:due', uid)
redis.call('ZREM', 'lifectl:kind:' .. kind, uid)
for _, part in ipairs(PARTS) do redis.call('UNLINK', key(uid, part)) end

if is_migrated then
  redis.call('HSET', 'lifectl:deleted', uid, integer(now()) .. ' ' .. kind)
  redis.call('HINCRBY', 'lifectl:rewrites', 'kind:' .. kind, 1)
  publish(uid, 0, 0)
elseif migration then
  -- The positions given so far counted this entity's events, so the migration starts over.
  redis.call('UNLINK', 'lifectl:feed', 'lifectl:position')
  redis.call('INCR', 'lifectl:migration')
end
