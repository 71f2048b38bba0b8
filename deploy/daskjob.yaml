# One job on Kubernetes, through the dask-kubernetes operator. Every connection needs a certificate.
#   deploy/make-certificates.sh deploy/tls
#   kubectl create secret generic stylodist-tls --from-file=deploy/tls
# Put your registry in the three images. The claim stylodist-data holds job.toml and the corpus, and
# gets the results and the checkpoints. The workers mount it too, so it must be ReadWriteMany.
# A job that fails takes its cluster down. Delete the DaskJob and apply this again, and it resumes.
apiVersion: kubernetes.dask.org/v1
kind: DaskJob
metadata:
  name: stylodist
spec:
  job:
    spec:
      restartPolicy: Never
      securityContext: &group {fsGroup: 1000}
      containers:
        - name: job
          image: stylodist
          args: [stylodist, run, /data/job.toml, --out, /data/results, --scheduler, "tls://stylodist-scheduler:8786"]
          env:
            - &cache {name: STYLODIST_CACHE, value: /data/cache}
            # The scheduler's node may still be pulling the image.
            - {name: DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT, value: 900s}
            - &address {name: DASK_SCHEDULER_ADDRESS, value: "tls://stylodist-scheduler:8786"}
          volumeMounts:
            - &certificates {name: tls, mountPath: /tls, readOnly: true}
            - &data {name: data, mountPath: /data}
      volumes:
        - &secret {name: tls, secret: {secretName: stylodist-tls}}
        - &claim {name: data, persistentVolumeClaim: {claimName: stylodist-data}}
  cluster:
    spec:
      scheduler:
        spec:
          containers:
            - name: scheduler
              image: stylodist
              args: [dask, scheduler, --protocol, tls, --dashboard-address, "127.0.0.1:0"]
              ports:
                - {name: tcp-comm, containerPort: 8786, protocol: TCP}
              readinessProbe: {tcpSocket: {port: tcp-comm}, periodSeconds: 10}
              volumeMounts: [*certificates]
          volumes: [*secret]
        service:
          type: ClusterIP
          selector: {dask.org/cluster-name: stylodist, dask.org/component: scheduler}
          ports:
            - {name: tcp-comm, protocol: TCP, port: 8786, targetPort: tcp-comm}
      worker:
        replicas: 8
        spec:
          securityContext: *group
          containers:
            - name: worker
              image: stylodist
              args: [dask, worker, --nthreads, "2", --name, $(DASK_WORKER_NAME), --dashboard-address, "127.0.0.1:0"]
              env: [*address, *cache]
              resources:
                requests: {cpu: "2", memory: 6Gi}
                limits: {memory: 6Gi}
              volumeMounts: [*certificates, *data]
          volumes: [*secret, *claim]
