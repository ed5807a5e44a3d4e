"""RQ workers and the supervisor that keeps them alive."""
