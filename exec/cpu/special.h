#pragma once

// Special functions with SciPy's conventions: NaN outside the domain, an infinity at a pole, never an exception.
namespace opscope::exec::special {

double erfcx(double x);
double erfinv(double x);
double erfcinv(double x);
double ndtri_exp(double x);
double owens_t(double h, double a);
double gammaln(double x);
double digamma(double x);
double trigamma(double x);
double polygamma(double n, double x);
double gammainc(double a, double x);
double gammaincc(double a, double x);
double gammaincinv(double a, double p);
double gammainccinv(double a, double q);
double betainc(double a, double b, double x);
double betaincinv(double a, double b, double p);
double jv(double v, double x);
double iv(double v, double x);
double ive(double v, double x);
double kve(double v, double x);
double hyp2f1(double a, double b, double c, double x);

}  // namespace opscope::exec::special
