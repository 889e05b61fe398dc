"""What tests, benchmarks and training share: loopback servers, stand-ins, processes and sample files."""
