# Set the image to your build, then:
#   kubectl create secret generic webtools --from-literal=WEBTOOLS_API_KEY="$(openssl rand -hex 32)"
#   kubectl apply -f deploy/kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata: { name: webtools }
spec:
  replicas: 3
  selector: { matchLabels: { app: webtools } }
  template:
    metadata: { labels: { app: webtools } }
    spec:
      # Otherwise the Service below would be announced in a variable named WEBTOOLS_PORT.
      enableServiceLinks: false
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: webtools
          image: agent-webtools:0.2.0
          envFrom: [{ secretRef: { name: webtools } }]
          env:
            - { name: WEBTOOLS_REDIS_URL, value: "redis://webtools-redis:6379" }
            - { name: WEBTOOLS_WORKERS, value: "2" }
          ports: [{ name: http, containerPort: 8000 }]
          readinessProbe: { httpGet: { path: /health, port: http }, periodSeconds: 5 }
          livenessProbe: { httpGet: { path: /health, port: http }, timeoutSeconds: 5, initialDelaySeconds: 10 }
          # Calls keep arriving for a moment after a pod is told to stop.
          lifecycle: { preStop: { exec: { command: [sleep, "5"] } } }
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: webtools } }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: webtools }
spec:
  selector: { app: webtools }
  ports: [{ port: 8000, targetPort: http }]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: webtools }
spec:
  accessModes: [ReadWriteMany]
  resources: { requests: { storage: 20Gi } }
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: webtools-redis }
spec:
  selector: { matchLabels: { app: webtools-redis } }
  template:
    metadata: { labels: { app: webtools-redis } }
    spec:
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 999 }
      containers:
        - name: redis
          image: redis:7.2-alpine
          args: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
          resources: { limits: { memory: 768Mi } }
---
apiVersion: v1
kind: Service
metadata: { name: webtools-redis }
spec:
  selector: { app: webtools-redis }
  ports: [{ port: 6379 }]
---
# Redis holds the pages that callers read, and has no password.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: webtools-redis }
spec:
  podSelector: { matchLabels: { app: webtools-redis } }
  ingress: [{ from: [{ podSelector: { matchLabels: { app: webtools } } }] }]
