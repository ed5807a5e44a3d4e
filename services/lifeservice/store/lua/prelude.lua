#!lua
-- Starts every script. The shebang makes a full server refuse a script whole, not half way.
-- Redis does not roll back, so each script makes all its checks before its first write.
local FORMAT = 1
if tonumber(redis.call('GET', 'lifectl:format') or FORMAT) > FORMAT then
  return redis.error_reply('NEWERFORMAT')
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
