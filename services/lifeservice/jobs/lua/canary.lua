#!lua flags=allow-oom
-- Renew the canary, and return the time since which it has been alive.
-- Whatever makes the server refuse a heartbeat makes it refuse this too.
local now, milliseconds = unpack(ARGV)
local since = redis.call('GET', KEYS[1]) or now
redis.call('SET', KEYS[1], since, 'PX', milliseconds)
return since
