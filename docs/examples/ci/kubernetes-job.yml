# Needs an image of yours with test-agent, the project file and the cases in its working folder, a Secret with the
# project's variables, and a ReadWriteMany volume claim with no reports of an earlier run in it.
apiVersion: batch/v1
kind: Job
metadata:
  name: api-tests
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  # A shard that fails is not run again, and does not stop the others.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: registry.example.com/api-tests:latest
          command: [sh, -c]
          args:
            # Kubernetes counts from 0 and --shard from 1.
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              exec test-agent test cases --shard "$shard/4" --report-json "/reports/shard-$shard.json"
          envFrom:
            - secretRef:
                name: api-tests
          volumeMounts:
            - name: reports
              mountPath: /reports
      volumes:
        - name: reports
          persistentVolumeClaim:
            claimName: api-test-reports
