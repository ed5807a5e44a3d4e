#!lua flags=no-cluster
-- For each of some entities, write events, their positions, outcomes and cursors together, if the
-- entity is still as the worker read it. Returns how many were written.
local channel, time_now = ARGV[1], now()
local LATENCY_BOUNDS = { 1, 2, 5, 10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10000, 30000, 60000 }
local AT_SIGN = string.byte('@')
local metrics, has_backlog = {}, false

local function measure(field, amount)
  metrics[field] = (metrics[field] or 0) + amount
end

-- Three arguments have a line for each item: LANE NUMBER TIME ID for a request that was decided,
-- CHECKSUM JSON for an event, and LANE JSON for an outcome. A line @TIME CAUSE heads each run of
-- events that share those.
local function commit(uid, as_read, decided, events, answers, counts, state, state_version, view,
  next_tick, busy)

  local head = key(uid, 'head')
  local found = redis.call('HMGET', head, 'version', 'checksum', 'main:answered', 'urgent:answered',
    'snapshot', 'name', 'kind')
  for i = 1, 5 do found[i] = found[i] or '0' end
  if not found[6] or table.concat(found, ' ', 1, 4) ~= as_read then return 0 end

  -- After a failover, the new primary may hold other requests under the same numbers.
  local waits = {}
  for lane, number, time, id in decided:gmatch('(%S+) (%d+) (%d+) ([^\n]*)') do
    local request = redis.call('XRANGE', key(uid, lane .. ':commands'), number, number)[1]
    if not request or request[2][2] ~= id or request[2][4] ~= time then return 0 end
    waits[#waits + 1] = math.max(time_now - time, 0)
  end

  local before, checksum, snapshot = tonumber(found[1]), found[2], found[5]
  local stream, version, at = key(uid, 'events'), before, 1
  local find, sub, format, time, id_format = string.find, string.sub, string.format, nil, nil
  while at <= #events do
    local gap = find(events, ' ', at, true)
    local line_end = find(events, '\n', gap, true)
    local first, second = sub(events, at, gap - 1), sub(events, gap + 1, line_end - 1)
    if first:byte() == AT_SIGN then
      time, id_format = sub(first, 2), '%d-' .. second
    else
      version, checksum = version + 1, first
      redis.call('XADD', stream, format(id_format, version), 'time', time, 'event', second, 'checksum', first)
    end
    at = line_end + 1
  end
  if version > before then publish(uid, before + 1, version - before) end
  if version > before and before == 0 then shrink(stream) end
  if version > before and before > 0 then -- It has not ended after all.
    redis.call('ZADD', 'lifectl:kind:' .. found[7], 'XX', '0', uid)
  end

  for lane, outcome in answers:gmatch('(%S+) ([^\n]+)') do
    local outcomes = key(uid, lane .. ':outcomes')
    local number = redis.call('HINCRBY', head, lane .. ':answered', '1')
    redis.call('XADD', outcomes, entry_id(number), 'outcome', outcome)
    if number == 1 then shrink(outcomes) end
  end

  -- Snapshots are spaced so that they cost four bytes an event at most.
  if version - snapshot >= math.max(256, #state / 4) then
    local text = string.format('%d %d %s ', version, time_now, state_version) .. state
    redis.call('ZADD', key(uid, 'snapshots'), version, text)
    redis.call('HSET', head, 'snapshot', version)
  end
  redis.call('HSET', head, 'version', integer(version), 'checksum', checksum, 'state', state,
    'state_version', state_version, 'view', view, 'next_tick', next_tick, 'busy', busy)
  redis.call('HDEL', head, 'progress')
  has_backlog = schedule(uid, time_now) or has_backlog

  for outcome, number in counts:gmatch('(%S+)=(%d+)') do measure('commands:' .. outcome, number) end
  for _, wait in ipairs(waits) do
    local bucket = 1
    while LATENCY_BOUNDS[bucket] and wait > LATENCY_BOUNDS[bucket] do bucket = bucket + 1 end
    measure('latency:' .. (LATENCY_BOUNDS[bucket] or 'inf'), 1)
    measure('latency:sum', wait)
  end
  return 1
end

local written = 0
for at = 2, #ARGV, 11 do written = written + commit(unpack(ARGV, at, at + 10)) end
if written > 0 then redis.call('INCR', 'lifectl:commits') end
for field, amount in pairs(metrics) do redis.call('HINCRBY', 'lifectl:metrics', field, integer(amount)) end
if has_backlog then notify(channel, 'backlog') end
return written
