#!lua flags=no-cluster
-- Copy entries to a stream of an entity that has no name yet. It expires unless it is claimed.
-- After the named arguments, each entry has its number and then `width` names and values.
local uid, part, seconds, width = unpack(ARGV, 1, 4)
local stream = key(uid, part)
local copied = redis.call('XLEN', stream)
for i = 5, #ARGV, width + 1 do
  if tonumber(ARGV[i]) > copied then
    redis.call('XADD', stream, entry_id(ARGV[i]), unpack(ARGV, i + 1, i + width))
  end
end
redis.call('EXPIRE', stream, seconds)
