package io.mca4j.monitor.record;

import io.mca4j.job.CollectiveCalls;
import io.mca4j.job.Communicator;
import io.mca4j.job.Intercommunicator;
import io.mca4j.job.Job;
import io.mca4j.job.PendingCommunicator;
import io.mca4j.job.PointToPoint;
import io.mca4j.oob.Request;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Stands in front of the job and its communicators, so that only a recorded job pays for timing.
 */
public final class TimedCalls implements InvocationHandler {
  /** The types whose methods communicate, the most special first. */
  private static final List<Class<?>> TIMED =
      List.of(Job.class, Communicator.class, Intercommunicator.class, PendingCommunicator.class);

  private final Recorder recorder;
  private final Object target;

  private TimedCalls(Recorder recorder, Object target) {
    this.recorder = recorder;
    this.target = target;
  }

  public static Job of(Job job, Recorder recorder) {
    return (Job) wrap(job, recorder);
  }

  private static Object wrap(Object target, Recorder recorder) {
    for (Class<?> type : TIMED) {
      if (type.isInstance(target)) {
        return Proxy.newProxyInstance(
            Job.class.getClassLoader(), new Class<?>[] {type}, new TimedCalls(recorder, target));
      }
    }
    return target;
  }

  private static @Nullable Object unwrap(@Nullable Object argument) {
    if (argument instanceof Request[] requests) {
      Request[] plain = requests.clone();
      for (int i = 0; i < plain.length; i++) {
        plain[i] =
            requests[i] instanceof Proxy
                ? (Request) Objects.requireNonNull(unwrap(requests[i]))
                : requests[i];
      }
      return plain;
    }
    return argument instanceof Proxy
            && Proxy.getInvocationHandler(argument) instanceof TimedCalls timed
        ? timed.target
        : argument;
  }

  @Override
  public @Nullable Object invoke(
      Object proxy, Method method, @Nullable Object @Nullable [] arguments) throws Throwable {
    for (int i = 0; arguments != null && i < arguments.length; i++) {
      arguments[i] = unwrap(arguments[i]);
    }
    Class<?> owner = method.getDeclaringClass();
    boolean makes = method.getReturnType().isInterface() && TIMED.contains(method.getReturnType());
    recorder.onProgramStart();
    boolean timed =
        owner == PointToPoint.class
            || owner == CollectiveCalls.class
            || (makes && owner != Job.class);
    Recorder.Call call = timed ? recorder.begin(method.getName()) : null;
    try {
      Object result = method.invoke(target, arguments);
      return makes ? wrap(result, recorder) : result;
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    } finally {
      if (call != null) {
        recorder.end(call);
      }
    }
  }
}
