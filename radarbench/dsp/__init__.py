"""Radar signal processing."""
