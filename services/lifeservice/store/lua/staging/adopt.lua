#!lua flags=no-cluster
-- Make a staged backup part of the store: all of it, or none. What belongs to no entity is staged
-- as if it did, under `shared`. Then come a name, a staged uid, its sizes and a final uid for each.
local shared, sizes, as_it_was, last_position = unpack(ARGV, 1, 4)
local FEED, RECEIPTS, DELETED, SUBSCRIPTIONS = 'events', 'cache', 'records', 'attachment'

for i = 5, #ARGV, 4 do
  local name, staged, its_sizes, uid = unpack(ARGV, i, i + 3)
  local found = owner(name)
  if found == uid and redis.call('EXISTS', key(shared, 'head')) == 0 then
    return { 'done', '' } -- A repeat, after a lost reply.
  end
  if found then return { 'taken', name } end
  if not is_whole(staged, its_sizes) then return { 'evicted', '' } end
end
if not is_whole(shared, sizes) then return { 'evicted', '' } end
local offset = tonumber(redis.call('GET', 'lifectl:position') or 0)
if as_it_was ~= '' and offset > 0 then return { 'changed', '' } end

local function move(from, to)
  if redis.call('EXISTS', from) == 0 then return end
  redis.call('PERSIST', from)
  if redis.call('RENAMENX', from, to) == 1 or from == to then return end
  local fields = redis.call('HGETALL', from)
  for i = 1, #fields, 2 do redis.call('HSETNX', to, fields[i], fields[i + 1]) end
  redis.call('UNLINK', from)
end

redis.call('SETNX', 'lifectl:format', FORMAT)
for i = 5, #ARGV, 4 do
  local name, staged, its_sizes, uid = unpack(ARGV, i, i + 3)
  for part in its_sizes:gmatch('(%S+)=') do move(key(staged, part), key(uid, part)) end
  redis.call('HSET', 'lifectl:names', name, uid)
  redis.call('ZADD', 'lifectl:kind:' .. redis.call('HGET', key(uid, 'head'), 'kind'), 0, uid)
  schedule(uid)
end

if offset == 0 then
  move(key(shared, FEED), 'lifectl:feed')
else
  local page = redis.call('XRANGE', key(shared, FEED), '-', '+', 'COUNT', 1000)
  while #page > 0 do
    for _, entry in ipairs(page) do
      redis.call('XADD', 'lifectl:feed', entry_id(offset + entry[1]:match('%d+')), unpack(entry[2]))
    end
    page = redis.call('XRANGE', key(shared, FEED), '(' .. page[#page][1], '+', 'COUNT', 1000)
  end
end
redis.call('INCRBY', 'lifectl:position', last_position)
move(key(shared, RECEIPTS), 'lifectl:receipts')
move(key(shared, DELETED), 'lifectl:deleted')
move(key(shared, SUBSCRIPTIONS), 'lifectl:subscriptions')
redis.call('UNLINK', key(shared, 'head'), key(shared, FEED))
return { 'done', '' }
