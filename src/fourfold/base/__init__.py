"""The arrays, counts and checks that reading and computing both use."""
