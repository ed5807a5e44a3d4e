#!lua flags=allow-oom
-- Replace a run and clear its task records, if it still has the token that was read.
-- KEYS: the board, the `kept` keys whose lifetime is renewed, then the keys to drop.
-- It usually frees more memory than it takes, so a full server may run it.
local old, new, run, seconds, kept, task, worker = unpack(ARGV)
local time = redis.call('TIME')
local now = string.format('%d.%06d', time[1], time[2])

local token = redis.call('HGET', KEYS[1], 'token') or ''
if token == new then return now end -- A resend, after the first reply was lost.
if token ~= old then return false end

redis.call('DEL', KEYS[1])
redis.call('HSET', KEYS[1], 'token', new, 'run', run)
if worker then redis.call('HSET', KEYS[1], 'claim:' .. task .. ':0', worker .. ' ' .. now) end
for i = 1, 1 + kept do redis.call('EXPIRE', KEYS[i], seconds) end
for i = 2 + kept, #KEYS do redis.call('UNLINK', KEYS[i]) end
return now
