#!lua flags=no-cluster
-- Write events, outcomes and cursors together, if the entity is still as the worker read it.
-- `events` has a line of TIME CHECKSUM JSON for each.
-- After the named arguments come a lane and an outcome for each answer.
local channel, uid, version, main, urgent, state, state_version, view, next_tick, busy, events =
  unpack(ARGV, 1, 11)
local head = key(uid, 'head')
version = tonumber(version)

if redis.call('EXISTS', head) == 0
  or count(uid, 'version') ~= version
  or count(uid, 'main:answered') ~= tonumber(main)
  or count(uid, 'urgent:answered') ~= tonumber(urgent) then
  return 0
end

local stream, at, checksum = key(uid, 'events'), 1, nil
while at <= #events do
  local _, gap, time, sum = events:find('^(%d+) (%d+) ', at)
  local line_end = events:find('\n', gap, true)
  local event = events:sub(gap + 1, line_end - 1)
  version, at, checksum = version + 1, line_end + 1, sum
  redis.call('XADD', stream, entry_id(version), 'time', time, 'event', event, 'checksum', sum)
end
if checksum then redis.call('HSET', head, 'version', version, 'checksum', checksum) end

for i = 12, #ARGV, 2 do
  local lane = ARGV[i]
  local number = redis.call('HINCRBY', head, lane .. ':answered', 1)
  redis.call('XADD', key(uid, lane .. ':outcomes'), entry_id(number), 'outcome', ARGV[i + 1])
end
redis.call('HSET', head, 'state', state, 'state_version', state_version, 'view', view,
  'next_tick', next_tick, 'busy', busy)
redis.call('HDEL', head, 'progress')
redis.call('INCR', 'lifectl:commits')

local due = is_pending(uid) and '0' or next_tick
if due == '' then
  redis.call('ZREM', 'lifectl:due', uid)
else
  redis.call('ZADD', 'lifectl:due', due, uid)
  if busy == '' and tonumber(due) <= now() then notify(channel, uid) end
end
return 1
