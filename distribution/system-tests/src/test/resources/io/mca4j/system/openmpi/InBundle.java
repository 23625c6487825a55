import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;

/** Runs a program from a bundle that imports the package mpi. */
public class InBundle implements BundleActivator {
  @Override
  public void start(BundleContext context) throws Exception {
    Habits.main(new String[] {"sum"});
  }

  @Override
  public void stop(BundleContext context) {}
}
