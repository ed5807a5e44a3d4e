#!lua flags=no-writes,no-cluster
-- Return the whole store's extent at one moment: its format, the feed's last position, the
-- subscriptions, and for each entity its uid, its head and how many records it has.
local entities = {}
for i, uid in ipairs(redis.call('HVALS', 'lifectl:names')) do
  entities[i] = { uid, redis.call('HGETALL', key(uid, 'head')), redis.call('HLEN', key(uid, 'records')) }
end
local position = is_migrated and redis.call('GET', 'lifectl:position') or 0
return { is_migrated and FORMAT or 1, position, redis.call('HGETALL', 'lifectl:subscriptions'), entities }
