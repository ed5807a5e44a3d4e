#!lua flags=no-cluster,allow-oom
-- Note in a kind's index when some of its entities ended. After the key come a uid and a time for each.
for i = 2, #ARGV, 2 do redis.call('ZADD', ARGV[1], 'XX', ARGV[i + 1], ARGV[i]) end
