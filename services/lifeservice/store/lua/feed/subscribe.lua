#!lua flags=no-cluster,allow-oom
-- Take or renew the lease on a subscription, save its place, and return the place. A lease of 0
-- milliseconds gives it up. Returns -1, and changes nothing, if another reader has the lease.
local name, reader, milliseconds, position, may_go_back = unpack(ARGV)
local lease = 'lifectl:reader:' .. name
if (redis.call('GET', lease) or reader) ~= reader then return -1 end

local saved = tonumber(redis.call('HGET', 'lifectl:subscriptions', name) or -1)
if may_go_back ~= '' or tonumber(position) > saved then
  saved = tonumber(position)
  redis.call('HSET', 'lifectl:subscriptions', name, position)
end
if milliseconds == '0' then
  redis.call('UNLINK', lease)
else
  redis.call('SET', lease, reader, 'PX', milliseconds)
end
return saved
