#!lua flags=no-cluster
-- Write events, their positions, outcomes and cursors together, if the entity is still as the
-- worker read it. `events` has a line of TIME CHECKSUM CAUSE JSON for each.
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

local stream, before, at, checksum = key(uid, 'events'), version, 1, nil
while at <= #events do
  local _, gap, time, sum, cause = events:find('^(%d+) (%d+) (%d+) ', at)
  local line_end = events:find('\n', gap, true)
  local event = events:sub(gap + 1, line_end - 1)
  version, at, checksum = version + 1, line_end + 1, sum
  local id = string.format('%d-%s', version, cause)
  redis.call('XADD', stream, id, 'time', time, 'event', event, 'checksum', sum)
end
if checksum then
  redis.call('HSET', head, 'version', version, 'checksum', checksum)
  publish(uid, before + 1, version - before)
  if before == 0 then shrink(stream) end
end

for i = 12, #ARGV, 2 do
  local outcomes = key(uid, ARGV[i] .. ':outcomes')
  local number = redis.call('HINCRBY', head, ARGV[i] .. ':answered', 1)
  redis.call('XADD', outcomes, entry_id(number), 'outcome', ARGV[i + 1])
  if number == 1 then shrink(outcomes) end
end

-- Snapshots are spaced so that they cost four bytes an event at most.
if version - count(uid, 'snapshot') >= math.max(256, #state / 4) then
  local snapshot = string.format('%d %d %s %s', version, now(), state_version, state)
  redis.call('ZADD', key(uid, 'snapshots'), version, snapshot)
  redis.call('HSET', head, 'snapshot', version)
end
redis.call('HSET', head, 'state', state, 'state_version', state_version, 'view', view,
  'next_tick', next_tick, 'busy', busy)
redis.call('HDEL', head, 'progress')
redis.call('INCR', 'lifectl:commits')
if schedule(uid) then notify(channel, uid) end
return 1
