-- Starts every script. Redis does not roll back, so a script makes all its checks before its first
-- write. That includes the user's permission for each of COMMANDS, which scripts.py lists.
local ARGUMENTS = { TIME = 0, GET = 1, HGETALL = 1, HLEN = 1, INCR = 1, PERSIST = 1, XLEN = 1,
  HSET = 3, HSETNX = 3, HINCRBY = 3, ZADD = 3, XADD = 4 }
local SAMPLE = { 'lifectl:a', 'lifectl:b', '0', '0' }
for _, command in ipairs(COMMANDS) do
  if not redis.acl_check_cmd(command, unpack(SAMPLE, 1, ARGUMENTS[command] or 2)) then
    return redis.error_reply('NOPERM ' .. command)
  end
end

local FORMAT = 1
if tonumber(redis.call('GET', 'lifectl:format') or FORMAT) > FORMAT then
  return redis.error_reply('NEWERFORMAT Upgrade lifectl')
end

local PARTS = { 'head', 'events', 'main:commands', 'main:outcomes', 'urgent:commands',
  'urgent:outcomes', 'attachment', 'cache' }

local function key(uid, part)
  return 'lifectl:entity:' .. uid .. ':' .. part
end

local function count(uid, field)
  return tonumber(redis.call('HGET', key(uid, 'head'), field) or 0)
end

local function is_pending(uid)
  return count(uid, 'main:appended') > count(uid, 'main:answered')
    or count(uid, 'urgent:appended') > count(uid, 'urgent:answered')
end

local function entry_id(number)
  return string.format('%d-0', number)
end

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

-- Tell the supervisors that an entity has work. It only saves time, so it is allowed to fail.
local function notify(channel, uid)
  redis.pcall('PUBLISH', channel, uid)
end

-- Whether all that was staged for an entity is still there. `sizes` has PART=SIZE for each key.
local function is_whole(uid, sizes)
  for part, size in sizes:gmatch('(%S+)=(%d+)') do
    local is_stream = part == 'events' or part:find(':')
    local found = is_stream and redis.call('XLEN', key(uid, part)) or redis.call('HLEN', key(uid, part))
    if found ~= tonumber(size) then return false end
  end
  return true
end
