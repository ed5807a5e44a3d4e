#!lua flags=no-cluster
-- Do nothing. The server refuses it whenever it would refuse a write, and says why.
return 1
