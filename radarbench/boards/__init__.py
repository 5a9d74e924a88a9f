"""Boards: records ranked and shown. Everything here is a pure function of records."""
