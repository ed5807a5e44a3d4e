#!lua flags=no-cluster,allow-oom
-- Note in a kind's index when some of its entities ended, unless they have had events since.
-- After the key come a uid, a version and a time for each.
for i = 2, #ARGV, 3 do
  local uid, version, time = unpack(ARGV, i, i + 2)
  if count(uid, 'version') == tonumber(version) then redis.call('ZADD', ARGV[1], 'XX', time, uid) end
end
