#!lua
-- Write fields to one of an entity's hashes, unless the entity has been deleted.
if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[2], unpack(ARGV)) end
