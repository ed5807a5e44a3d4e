#!lua flags=allow-oom
-- Replace a run, if it is still the one that was read. It frees more memory than it takes.
-- The keys are the run, the grid that it keeps, and then the grids to drop.
local old, new, run, keeper, seconds = unpack(ARGV)
local time = redis.call('TIME')
local now = string.format('%d.%06d', time[1], time[2])

local token = redis.call('HGET', KEYS[1], 'token') or ''
if token == new then return now end -- A resend, after the first reply was lost.
if token ~= old then return false end

redis.call('DEL', KEYS[1])
redis.call('HSET', KEYS[1], 'token', new, 'run', run)
if keeper ~= '' then redis.call('HSET', KEYS[1], 'claim:0:0', keeper .. ' ' .. now) end
redis.call('EXPIRE', KEYS[1], seconds)
redis.call('EXPIRE', KEYS[2], seconds)
for i = 3, #KEYS do redis.call('UNLINK', KEYS[i]) end
return now
