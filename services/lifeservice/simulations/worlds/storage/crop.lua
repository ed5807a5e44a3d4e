#!lua flags=no-writes
-- Some bytes from each of some rows in one chunk of a grid, so that a viewer gets only its view.
local chunk = redis.call('HGET', KEYS[1], ARGV[1])
if not chunk then return false end
local first, rows, stride, width = unpack(ARGV, 2)
local pieces = {}
for row = 1, tonumber(rows) do
  local start = first + (row - 1) * stride
  pieces[row] = chunk:sub(start + 1, start + width)
end
return table.concat(pieces)
