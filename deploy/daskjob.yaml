# One job on Kubernetes, through the dask-kubernetes operator. Every connection needs a certificate.
#   deploy/make-certificates.sh deploy/tls
#   kubectl create secret generic stylodist-tls --from-file=deploy/tls
# Put your registry in the three images. The claim stylodist-data holds job.toml and the corpus, and
# gets the results and the checkpoints. Only the job mounts it: the workers are sent the texts.
apiVersion: kubernetes.dask.org/v1
kind: DaskJob
metadata:
  name: stylodist
spec:
  job:
    spec:
      restartPolicy: OnFailure
      securityContext: {fsGroup: 1000}
      containers:
        - name: job
          image: stylodist
          args: [stylodist, run, /data/job.toml, --out, /data/results, --scheduler, "tls://stylodist-scheduler:8786"]
          env:
            - {name: STYLODIST_CACHE, value: /data/cache}
            - &address {name: DASK_SCHEDULER_ADDRESS, value: "tls://stylodist-scheduler:8786"}
          volumeMounts:
            - &certificates {name: tls, mountPath: /tls, readOnly: true}
            - {name: data, mountPath: /data}
      volumes:
        - &secret {name: tls, secret: {secretName: stylodist-tls}}
        - {name: data, persistentVolumeClaim: {claimName: stylodist-data}}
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
          containers:
            - name: worker
              image: stylodist
              args: [dask, worker, --nthreads, "2", --name, $(DASK_WORKER_NAME), --dashboard-address, "127.0.0.1:0"]
              env: [*address]
              resources:
                requests: {cpu: "2", memory: 6Gi}
                limits: {memory: 6Gi}
              volumeMounts: [*certificates]
          volumes: [*secret]
