#!lua flags=no-writes,no-cluster
-- Read a page of the feed, or of one entity's events, each joined with the request that caused it.
-- Returns where the page ends, and JSON with a row for each run of one entity's events:
--   [POSITION, UID, NAME, KIND, VERSION, [TIME, CAUSE, EVENT, ...], {CAUSE: [ID, METADATA]}]
-- Stored JSON is spliced in as it is, since cjson would round big integers.
local source, after, last, room, only_uid, only_kinds = unpack(ARGV)
after, last, room = tonumber(after), tonumber(last), tonumber(room)
local rows = {}

local function request_of(uid, cause)
  local number, lane = math.floor(cause / 2), cause % 2 == 0 and 'main' or 'urgent'
  local request = redis.call('XRANGE', key(uid, lane .. ':commands'), number, number)[1]
  if not request then return '[null,{}]' end
  local metadata = request[2][12]
  return '[' .. cjson.encode(request[2][2]) .. ',' .. (metadata ~= '' and metadata or '{}') .. ']'
end

local function add_row(position, uid, entity, version, events, causes)
  rows[#rows + 1] = string.format('[%d,"%s",%s,%s,[', position, uid, entity, version)
    .. table.concat(events, ',') .. '],{' .. table.concat(causes, ',') .. '}]'
end

local function add_events(position, uid, entity, first, size)
  local events, causes, previous = {}, {}, '0'
  local entries = redis.call('XRANGE', key(uid, 'events'), integer(first), integer(first + size - 1))
  if #entries ~= size then error({ err = 'DAMAGED ' .. uid }) end
  for i, entry in ipairs(entries) do
    local cause = entry[1]:match('%-(%d+)')
    if cause ~= previous and cause ~= '0' then
      causes[#causes + 1], previous = '"' .. cause .. '":' .. request_of(uid, tonumber(cause)), cause
    end
    events[3 * i - 2], events[3 * i - 1], events[3 * i] = entry[2][2], '"' .. cause .. '"', entry[2][4]
  end
  add_row(position, uid, entity, integer(first), events, causes)
end

local function add_record(position, uid, entity, number)
  local time, record = redis.call('HGET', key(uid, 'records'), number):match('(%d+) (.*)')
  if record:find('^{"type":"Forked"') then -- By the fork's first request.
    add_row(position, uid, entity, 'null', { time, '"2"', record }, { '"2":' .. request_of(uid, 2) })
  else
    add_row(position, uid, entity, 'null', { time, '"0"', record }, {})
  end
end

local function is_wanted(uid, kind)
  return (only_uid == '' or uid == only_uid)
    and (only_kinds == '' or only_kinds:find(' ' .. kind .. ' ', 1, true))
end

-- An entity's name and kind as JSON, or false if it is deleted or not wanted.
local described = {}
local function describe(uid)
  if described[uid] == nil then
    local name, kind = unpack(redis.call('HMGET', key(uid, 'head'), 'name', 'kind'))
    described[uid] = name and is_wanted(uid, kind) and cjson.encode(name) .. ',' .. cjson.encode(kind) or false
  end
  return described[uid]
end

if source == 'entity' then
  local size, entity = math.min(last - after, room), describe(only_uid)
  if not entity then return { last, '[]' } end
  add_events(0, only_uid, entity, after + 1, size)
  return { after + size, '[' .. rows[1] .. ']' }
end

local entries = redis.call('XRANGE', 'lifectl:feed', integer(after + 1), '+', 'COUNT', room)
for _, entry in ipairs(entries) do
  local uid, first, size = entry[2][2], tonumber(entry[2][4]), tonumber(entry[2][6])
  local ends = tonumber(entry[1]:match('%d+'))
  local starts, entity = ends - math.max(size, 1) + 1, describe(uid)
  if starts > last then return { last, '[' .. table.concat(rows, ',') .. ']' } end
  if first == 0 then
    local time, kind = redis.call('HGET', 'lifectl:deleted', uid):match('(%d+) (.*)')
    if is_wanted(uid, kind) then
      add_row(ends, uid, 'null,' .. cjson.encode(kind), 'null', { time, '"0"', '{"type":"Deleted","v":1}' }, {})
    end
  elseif entity and size == 0 then
    add_record(ends, uid, entity, first)
  elseif entity then
    local from = math.max(starts, after + 1)
    ends = math.min(ends, last, from + room - 1)
    add_events(from, uid, entity, first + from - starts, ends - from + 1)
    room = room - (ends - from + 1)
  end
  after = math.min(ends, last)
  if room == 0 or after == last then break end
end
return { #entries == 0 and last or after, '[' .. table.concat(rows, ',') .. ']' }
