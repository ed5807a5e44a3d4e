#!lua flags=no-cluster
-- Note how far an entity's long work has come, unless the entity has moved on or is gone.
local uid, version, progress = unpack(ARGV)
if count(uid, 'version') ~= tonumber(version) then return 0 end
redis.call('HSET', key(uid, 'head'), 'progress', progress)
return 1
