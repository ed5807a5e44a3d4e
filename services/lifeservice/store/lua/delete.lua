#!lua flags=no-cluster,allow-oom
-- Remove an entity. Its command ids stay, so that a late repeat cannot reach a namesake.
-- It runs on a full server, since deleting is how that is given room again.
local uid, name = unpack(ARGV)
if redis.call('HGET', 'lifectl:names', name) == uid then
  redis.call('HDEL', 'lifectl:names', name)
end
redis.call('ZREM', 'lifectl:due', uid)
for _, part in ipairs(PARTS) do redis.call('UNLINK', key(uid, part)) end
