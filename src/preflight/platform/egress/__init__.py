"""The one way out to the network: resolve once, check every address, connect to that address."""
