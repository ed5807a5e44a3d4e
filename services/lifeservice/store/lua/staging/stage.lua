#!lua flags=no-cluster
-- Copy entries to a stream of an entity that has no name yet. It expires unless it is claimed.
-- After the named arguments, each entry has its id and then `width` names and values.
local uid, part, seconds, width, before = unpack(ARGV, 1, 5)
local stream = key(uid, part)
if redis.call('XLEN', stream) ~= tonumber(before) then return end -- A repeat, or it was evicted.
for i = 6, #ARGV, width + 1 do
  redis.call('XADD', stream, ARGV[i], unpack(ARGV, i + 1, i + width))
end
redis.call('EXPIRE', stream, seconds)
if before == '0' then shrink(stream) end
