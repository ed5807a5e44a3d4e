#!lua flags=allow-oom
-- Add a note to a run's round, unless it has one of that name. Answer with all of them.
local token, name, note = unpack(ARGV)
if redis.call('HGET', KEYS[1], 'token') ~= token then return false end
redis.call('HSETNX', KEYS[1], name, note)
return redis.call('HGETALL', KEYS[1])
