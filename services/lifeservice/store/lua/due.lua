#!lua flags=no-writes,no-cluster
-- Return a page of the due entities in a range of scores, and whether it is the last. Each is its
-- uid, its head and, if it has only a few pending requests, those. Workers split a long range into
-- `shares` by uid, and a page ends early once it holds `room` bytes of commands.
local lowest, highest, offset, size, share, shares, most_requests, room = unpack(ARGV)
local uids = redis.call('ZRANGEBYSCORE', 'lifectl:due', lowest, highest, 'LIMIT', offset, size * shares)
local page = {}

for i, uid in ipairs(uids) do
  if tonumber(uid:sub(1, 4), 16) % shares == tonumber(share) then
    local requests, head = {}, key(uid, 'head')
    local answered, appended = unpack(redis.call('HMGET', head, 'main:answered', 'main:appended'))
    local pending = (appended or 0) - (answered or 0)
    if pending > 0 and pending <= tonumber(most_requests) then
      requests = redis.call('XRANGE', key(uid, 'main:commands'), integer((answered or 0) + 1), appended)
      for _, request in ipairs(requests) do room = room - #request[2][6] end
    end
    page[#page + 1] = { uid, redis.call('HGETALL', head), requests }
    if tonumber(room) <= 0 and i < #uids then return { page, 0 } end
  end
end
return { page, #uids < size * shares and 1 or 0 }
