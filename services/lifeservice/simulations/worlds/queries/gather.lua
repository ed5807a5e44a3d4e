#!lua flags=no-writes
-- Records of one width from one field of a grid, so that a viewer gets only the nodes in its view.
-- ARGV: the field, the width, and the records' offsets as little-endian 32-bit numbers.
local field = redis.call('HGET', KEYS[1], ARGV[1])
if not field then return false end
local width, offsets, records = tonumber(ARGV[2]), ARGV[3], {}
for index = 1, #offsets / 4 do
  local start = struct.unpack('<I4', offsets, 4 * index - 3)
  records[index] = field:sub(start + 1, start + width)
end
return table.concat(records)
