#!lua flags=allow-oom
-- Add a task record unless one has that name, and return the whole board. Fenced by the token.
local token, name, record = unpack(ARGV)
if redis.call('HGET', KEYS[1], 'token') ~= token then return false end
redis.call('HSETNX', KEYS[1], name, record)
return redis.call('HGETALL', KEYS[1])
