"""Bundled and generated data sets. README.md beside this file has the credits."""
