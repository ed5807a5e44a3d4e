#!lua flags=no-cluster
-- Keep a snapshot that a reader has folded, unless the entity is gone.
local uid, version, snapshot = unpack(ARGV)
if redis.call('EXISTS', key(uid, 'head')) == 0 then return end
redis.call('ZREMRANGEBYSCORE', key(uid, 'snapshots'), version, version)
redis.call('ZADD', key(uid, 'snapshots'), version, snapshot)
