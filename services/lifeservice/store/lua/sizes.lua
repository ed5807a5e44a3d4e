#!lua flags=no-writes,no-cluster
-- Estimate the bytes of a page of entities. Returns the next cursor, then a uid and an estimate for
-- each that is above the floor. It works on any format, so it runs without the prelude.
local cursor, floor = ARGV[1], tonumber(ARGV[2])
local EVENT, REQUEST = 100, 250
local page = redis.call('HSCAN', 'lifectl:names', cursor, 'COUNT', 1000)
local found = { page[1] }

local function measured(key)
  return tonumber(redis.pcall('MEMORY', 'USAGE', key, 'SAMPLES', 0) or 0) or 0
end

for i = 2, #page[2], 2 do
  local prefix = 'lifectl:entity:' .. page[2][i] .. ':'
  local head = redis.call('HMGET', prefix .. 'head', 'version', 'main:appended')
  local bytes = EVENT * (head[1] or 0) + REQUEST * (head[2] or 0)
  if redis.call('EXISTS', prefix .. 'attachment', prefix .. 'cache') > 0 then
    bytes = bytes + measured(prefix .. 'attachment') + measured(prefix .. 'cache')
  end
  if bytes > floor then
    found[#found + 1] = page[2][i]
    found[#found + 1] = bytes
  end
end
return found
