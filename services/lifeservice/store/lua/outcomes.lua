#!lua flags=no-writes,no-cluster
-- Return some requests' outcomes, or '' where there is none yet. Each is named by a key and a number.
local outcomes = {}
for i, request in ipairs(cjson.decode(ARGV[1])) do
  local entry = redis.call('XRANGE', request[1], request[2], request[2])[1]
  outcomes[i] = entry and entry[2][2] or ''
end
return outcomes
