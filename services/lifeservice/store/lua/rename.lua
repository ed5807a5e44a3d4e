#!lua flags=no-cluster
-- Give an entity another name, and record that in the feed.
local uid, new_name = unpack(ARGV)
local name, kind = unpack(redis.call('HMGET', key(uid, 'head'), 'name', 'kind'))
if not name then return { 'missing', '' } end
if name == new_name then return { 'done', '' } end -- Or a repeat, after a lost reply.
local other = owner(new_name)
if other then return { 'taken', redis.call('HGET', key(other, 'head'), 'kind') } end

redis.call('HDEL', 'lifectl:names', name)
redis.call('HSET', 'lifectl:names', new_name, uid)
redis.call('HSET', key(uid, 'head'), 'name', new_name)
local number = redis.call('HLEN', key(uid, 'records')) + 1
redis.call('HSET', key(uid, 'records'), number, string.format(
  '%d {"type":"Renamed","v":1,"from":%s,"to":%s}', now(), cjson.encode(name), cjson.encode(new_name)))
redis.call('HINCRBY', 'lifectl:rewrites', 'kind:' .. kind, 1)
publish(uid, number, 0)
return { 'done', '' }
