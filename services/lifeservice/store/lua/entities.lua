-- What the scripts that change entities share.

local function is_pending(uid)
  return count(uid, 'main:appended') > count(uid, 'main:answered')
    or count(uid, 'urgent:appended') > count(uid, 'urgent:answered')
end

-- The uid that has a name. An entity whose creation was refused gives its name up.
local function owner(name)
  local uid = redis.call('HGET', 'lifectl:names', name)
  return uid and (count(uid, 'version') > 0 or is_pending(uid)) and uid
end

-- Give an entity its place in `due`, and return whether a worker could take it up by `time`.
local function schedule(uid, time)
  local head = redis.call('HMGET', key(uid, 'head'), 'busy', 'next_tick',
    'urgent:appended', 'urgent:answered', 'main:appended', 'main:answered')
  local is_busy = head[1] == 'busy'
  local score = is_busy and 0 or tonumber(head[2] or '')
  for i, lane in ipairs(is_busy and { 'urgent' } or { 'urgent', 'main' }) do
    local appended, next = tonumber(head[2 * i + 1] or 0), (head[2 * i + 2] or 0) + 1
    if next <= appended then
      local oldest = redis.call('XRANGE', key(uid, lane .. ':commands'), next, next)[1]
      score = PENDING + (oldest and oldest[2][4] or 0)
    end
  end
  if not score then
    redis.call('ZREM', 'lifectl:due', uid)
    return false
  end
  redis.call('ZADD', 'lifectl:due', integer(score), uid)
  return score ~= 0 and score <= (time or 0)
end

-- Tell the supervisors that an entity has work. It only saves time, so it is allowed to fail.
local function notify(channel, uid)
  if channel ~= '' then redis.pcall('PUBLISH', channel, uid) end
end

-- Give positions in the feed to `size` events from version `first`. With a size of 0 it is one
-- position, for the entity's record of that number, or for its deletion if the number is 0 too.
local function publish(uid, first, size)
  local position = redis.call('INCRBY', 'lifectl:position', integer(math.max(size, 1)))
  redis.call('XADD', 'lifectl:feed', entry_id(position), 'uid', uid, 'first', integer(first), 'size', integer(size))
end

-- A new stream reserves 4 KB, and a copy takes only what it needs. This is allowed to fail.
local function shrink(stream)
  if redis.pcall('COPY', stream, 'lifectl:copy', 'REPLACE') == 1 then
    redis.pcall('RENAME', 'lifectl:copy', stream)
  end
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
