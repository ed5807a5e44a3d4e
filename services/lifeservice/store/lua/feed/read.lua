#!lua flags=no-writes,no-cluster
-- Read a page of the feed, or of one entity's events, each joined with the request that caused it.
-- Returns where the page ends, and JSON with a row for each run of events that share all of:
--   [POSITION, UID, NAME, KIND, VERSION, TIME, COMMAND ID, METADATA, [EVENT, ...]]
-- The position and the version are those of the run's first event.
-- Stored JSON is spliced in as it is, since cjson would round big integers.
local source, after, last, room, only_uid, only_kinds = unpack(ARGV)
after, last, room = tonumber(after), tonumber(last), tonumber(room)
local NO_CAUSE = 'null,{}'
local rows = {}

local function describe(uid, name, kind)
  local is_wanted = (only_uid == '' or uid == only_uid)
    and (only_kinds == '' or only_kinds:find(' ' .. kind .. ' ', 1, true))
  return is_wanted and '"' .. uid .. '",' .. cjson.encode(name) .. ',' .. cjson.encode(kind)
end

-- What the page needs of an entity, or false if it is deleted or not wanted.
local entities = {}
local function entity_of(uid)
  if entities[uid] == nil then
    local head = redis.call('HMGET', key(uid, 'head'), 'name', 'kind')
    local text = head[1] and describe(uid, head[1], head[2])
    entities[uid] = text and { uid = uid, text = text, requests = {}, first = false, size = 0 } or false
  end
  return entities[uid]
end

-- A call costs as much as several entries, so an entity's events on a page are read in one.
local function read_events(entity)
  local first, size = entity.first, entity.size
  entity.events = redis.call('XRANGE', key(entity.uid, 'events'), integer(first), integer(first + size - 1))
  if #entity.events ~= size then error({ err = 'DAMAGED ' .. entity.uid }) end
  entity.last_cause = tonumber(entity.events[size][1]:match('%-(%d+)'))
  return entity.events
end

-- The id and metadata of a request, as JSON. Those that the page needs next are read with it.
local function request_of(entity, cause)
  if cause == 0 then return NO_CAUSE end
  local requests = entity.requests
  if not requests[cause] then
    local urgent = cause % 2
    local stream = key(entity.uid, urgent == 0 and 'main:commands' or 'urgent:commands')
    local from, to = (cause - urgent) / 2, math.max(cause, entity.last_cause or 0) / 2
    local count = integer(math.max(entity.size, 1))
    for _, request in ipairs(redis.call('XRANGE', stream, integer(from), integer(to), 'COUNT', count)) do
      local id, metadata = request[2][2], request[2][12]
      requests[2 * request[1]:sub(1, -3) + urgent] =
        cjson.encode(id) .. ',' .. (metadata ~= '' and metadata or '{}')
    end
  end
  return requests[cause] or NO_CAUSE
end

local function add_events(position, entity, version, size)
  local entries = entity.events or read_events(entity)
  local at = version - entity.first + 1
  local stop = at + size
  while at < stop do
    local fields, suffix = entries[at][2], entries[at][1]:match('%-%d+')
    local time, events, count, from_end = fields[2], { fields[4] }, 1, -#suffix
    for later = at + 1, stop - 1 do
      local entry = entries[later]
      if entry[2][2] ~= time or entry[1]:sub(from_end) ~= suffix then break end
      count = count + 1
      events[count] = entry[2][4]
    end
    rows[#rows + 1] = string.format('[%d,%s,%d,%s,', position, entity.text, version, time)
      .. request_of(entity, -suffix) .. ',[' .. table.concat(events, ',') .. ']]'
    position, version, at = position + count, version + count, at + count
  end
end

local function add_record(position, text, time, request, record)
  rows[#rows + 1] = string.format('[%d,%s,null,%s,', position, text, time) .. request .. ',[' .. record .. ']]'
end

local function add_fork_or_rename(position, entity, number)
  local time, record = redis.call('HGET', key(entity.uid, 'records'), number):match('(%d+) (.*)')
  local cause = record:find('^{"type":"Forked"') and 2 or 0 -- By the fork's first request.
  add_record(position, entity.text, time, request_of(entity, cause), record)
end

local function add_deletion(position, uid)
  local time, kind = redis.call('HGET', 'lifectl:deleted', uid):match('(%d+) (.*)')
  local text = describe(uid, cjson.null, kind)
  if text then add_record(position, text, time, NO_CAUSE, '{"type":"Deleted","v":1}') end
end

-- First plan the page, as calls of the functions above. That tells how many events each entity has.
local plan = {}
local function plan_events(position, entity, version, size)
  entity.first = entity.first or version
  entity.size = version + size - entity.first
  plan[#plan + 1], room = { add_events, position, entity, version, size }, room - size
end

local function plan_entry(entry)
  local uid, first, size = entry[2][2], tonumber(entry[2][4]), tonumber(entry[2][6])
  local ends = tonumber(entry[1]:sub(1, -3))
  local starts, entity = size > 0 and ends - size + 1 or ends, entity_of(uid)
  if starts > last then return last end
  if first == 0 then
    plan[#plan + 1] = { add_deletion, ends, uid }
  elseif entity and size == 0 then
    plan[#plan + 1] = { add_fork_or_rename, ends, entity, first }
  elseif entity then
    local from = starts > after and starts or after + 1
    ends = math.min(ends, last, from + room - 1)
    plan_events(from, entity, first + from - starts, ends - from + 1)
  end
  return ends < last and ends or last
end

if source == 'entity' then
  local size, entity = math.min(last - after, room), entity_of(only_uid)
  if entity then plan_events(0, entity, after + 1, size) end
  after = entity and after + size or last
else
  -- Entries are read in growing numbers, since a few long commits can fill the page.
  local count, left = 32, room
  while room > 0 and left > 0 and after < last do
    local entries = redis.call('XRANGE', 'lifectl:feed', integer(after + 1), '+', 'COUNT', math.min(count, left))
    if #entries == 0 then after = last end
    for _, entry in ipairs(entries) do
      after = plan_entry(entry)
      if room == 0 or after == last then break end
    end
    count, left = 2 * count, left - #entries
  end
end

for _, call in ipairs(plan) do call[1](call[2], call[3], call[4], call[5]) end
return { after, '[' .. table.concat(rows, ',') .. ']' }
