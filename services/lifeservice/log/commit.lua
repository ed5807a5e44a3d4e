-- Write events, outcomes and cursors together, if the entity is still as the worker read it.
-- After the named arguments come three for each event, then two for each outcome.
local bell, uid, version, main, urgent, state, view, next_tick, busy, events = unpack(ARGV, 1, 10)
local head = key(uid, 'head')
version = tonumber(version)

if redis.call('EXISTS', head) == 0
  or count(uid, 'version') ~= version
  or count(uid, 'main:answered') ~= tonumber(main)
  or count(uid, 'urgent:answered') ~= tonumber(urgent) then
  return 0
end

local first_outcome = 11 + 3 * events
local stream = key(uid, 'events')
for i = 11, first_outcome - 1, 3 do
  version = version + 1
  redis.call('XADD', stream, entry_id(version),
    'time', ARGV[i], 'event', ARGV[i + 1], 'checksum', ARGV[i + 2])
end
if events ~= '0' then
  redis.call('HSET', head, 'version', version, 'checksum', ARGV[first_outcome - 1])
end
for i = first_outcome, #ARGV, 2 do
  local lane = ARGV[i]
  local number = redis.call('HINCRBY', head, lane .. ':answered', 1)
  redis.call('XADD', key(uid, lane .. ':outcomes'), entry_id(number), 'outcome', ARGV[i + 1])
end
redis.call('HSET', head, 'state', state, 'view', view, 'next_tick', next_tick, 'busy', busy)
redis.call('HDEL', head, 'progress')
redis.call('INCR', 'lifectl:commits')

local due = is_pending(uid) and '0' or next_tick
if due == '' then
  redis.call('ZREM', 'lifectl:due', uid)
else
  redis.call('ZADD', 'lifectl:due', due, uid)
  if busy == '' and tonumber(due) <= now() then redis.call('PUBLISH', bell, uid) end
end
return 1
