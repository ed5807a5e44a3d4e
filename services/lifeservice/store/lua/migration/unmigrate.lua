#!lua flags=no-cluster,allow-oom
-- Take back an unfinished migration, and leave format 1 as it was. The arguments are the kinds.
if not migration then return end
redis.call('UNLINK', 'lifectl:feed', 'lifectl:position', 'lifectl:receipts', 'lifectl:migration')
for _, kind in ipairs(ARGV) do redis.call('UNLINK', 'lifectl:kind:' .. kind) end
for _, uid in ipairs(redis.call('ZRANGEBYSCORE', 'lifectl:due', '-inf', '(0')) do
  redis.call('ZADD', 'lifectl:due', 0, uid)
end
redis.call('SET', 'lifectl:format', 1)
