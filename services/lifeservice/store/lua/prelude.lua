-- Starts every script. Redis does not roll back, so a script makes all its checks before its first
-- write. That includes the user's permission for each of COMMANDS, which scripts.py lists.
local ARGUMENTS = { TIME = 0, GET = 1, HGETALL = 1, HLEN = 1, HVALS = 1, INCR = 1, PERSIST = 1,
  XLEN = 1, HSET = 3, HSETNX = 3, HINCRBY = 3, XRANGE = 3, ZADD = 3, ZRANGEBYSCORE = 3,
  ZREMRANGEBYSCORE = 3, XADD = 4 }
local SAMPLE = { 'lifectl:a', 'lifectl:b', '0', '0' }
for _, command in ipairs(COMMANDS) do
  if not redis.acl_check_cmd(command, unpack(SAMPLE, 1, ARGUMENTS[command] or 2)) then
    return redis.error_reply('NOPERM ' .. command)
  end
end

local FORMAT = 2
local format, migration = unpack(redis.call('MGET', 'lifectl:format', 'lifectl:migration'))
format = tonumber(format or FORMAT)
if format > FORMAT then return redis.error_reply('NEWERFORMAT Upgrade lifectl') end
local is_migrated = format == FORMAT and not migration
if not (is_migrated or ANY_FORMAT) then return redis.error_reply('OLDERFORMAT Migrate it') end

local PARTS = { 'head', 'events', 'main:commands', 'main:outcomes', 'urgent:commands',
  'urgent:outcomes', 'records', 'attachment', 'cache', 'snapshots' }
local PENDING = -1e15 -- Added to a time, for a score in `due` that is below every tick's.

local function key(uid, part)
  return 'lifectl:entity:' .. uid .. ':' .. part
end

local function count(uid, field)
  return tonumber(redis.call('HGET', key(uid, 'head'), field) or 0)
end

local function integer(number)
  return string.format('%d', number)
end

local function entry_id(number)
  return string.format('%d-0', number)
end

local function now()
  local time = redis.call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end
