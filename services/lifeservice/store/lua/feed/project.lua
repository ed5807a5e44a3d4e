#!lua flags=no-cluster
-- Write a projection's documents together with its progress, if that is still what was read.
-- After the named arguments come a key and a document for each change. An empty one is removed.
local name, old, new, copy, clear_first, then_serve = unpack(ARGV, 1, 6)
if (redis.call('HGET', 'lifectl:projections', name) or '') ~= old then return 0 end

local prefix = 'lifectl:projection:' .. name .. ':'
local documents = prefix .. copy
if clear_first ~= '' then redis.call('UNLINK', documents) end
for i = 7, #ARGV, 2 do
  if ARGV[i + 1] == '' then
    redis.call('HDEL', documents, ARGV[i])
  else
    redis.call('HSET', documents, ARGV[i], ARGV[i + 1])
  end
end
if then_serve ~= '' then
  redis.call('UNLINK', prefix .. 'served')
  if redis.call('EXISTS', documents) == 1 then redis.call('RENAME', documents, prefix .. 'served') end
end
redis.call('HSET', 'lifectl:projections', name, new)
return 1
