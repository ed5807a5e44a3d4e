-- Copy events to an entity that has no name yet. They expire unless an append claims them.
-- After the named arguments come four for each event.
local uid, seconds = unpack(ARGV, 1, 2)
local stream = key(uid, 'events')
local copied = redis.call('XLEN', stream)
for i = 3, #ARGV, 4 do
  if tonumber(ARGV[i]) > copied then
    redis.call('XADD', stream, entry_id(ARGV[i]),
      'time', ARGV[i + 1], 'event', ARGV[i + 2], 'checksum', ARGV[i + 3])
  end
end
redis.call('EXPIRE', stream, seconds)
