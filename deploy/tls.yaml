# Dask's configuration for mutual TLS, for the scheduler, the workers and the client alike.
# Point DASK_CONFIG at this file. make-certificates.sh makes the three files that it names.
distributed:
  comm:
    require-encryption: true
    default-scheme: tls
    tls:
      ca-file: /tls/ca.pem
      scheduler: {cert: /tls/cert.pem, key: /tls/key.pem}
      worker: {cert: /tls/cert.pem, key: /tls/key.pem}
      client: {cert: /tls/cert.pem, key: /tls/key.pem}
