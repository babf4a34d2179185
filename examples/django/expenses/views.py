from pathlib import Path

from django.contrib.auth.decorators import login_required, user_passes_test
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, LogoutView
from django.db import transaction
from django.forms import modelform_factory
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST
from django.views.static import serve

from expenses import notices
from expenses.models import Expense

ExpenseForm = modelform_factory(Expense, fields=["purpose"])


@login_required
def home(request):
    form = ExpenseForm(request.POST or None, instance=Expense(claimant=request.user))
    if form.is_valid():
        claim(form)
        return redirect("/")
    expenses = Expense.objects.all() if request.user.is_staff else request.user.expense_set
    return render(request, "home.html", {"form": form, "expenses": expenses.order_by("-pk")})


@transaction.atomic
def claim(form):
    expense = form.save()
    notices.after_commit(
        "POST",
        "/notices",
        user_ids=list(User.objects.filter(is_staff=True).values_list("pk", flat=True)),
        kind="expense_claimed",
        data={"id": expense.pk, "name": expense.claimant.first_name, "purpose": expense.purpose},
        key=f"expense:{expense.pk}",
        dedupe_key=f"expense-claimed:{expense.pk}",
    )


@require_POST
@user_passes_test(lambda user: user.is_staff)
@transaction.atomic
def approve(request, pk):
    expense = get_object_or_404(Expense, pk=pk)
    expense.is_approved = True
    expense.save()
    notices.after_commit("POST", "/notices/resolve", key=f"expense:{pk}", all_users=True)
    notices.after_commit(
        "POST",
        "/notices",
        user_id=expense.claimant_id,
        data={"title": f"Approved: {expense.purpose}", "level": "success", "url": "/"},
        dedupe_key=f"expense-approved:{pk}",
    )
    return redirect("/")


@login_required
def page(request, template):
    return render(request, template)


urlpatterns = [
    path("", home),
    path("expenses/<int:pk>/approve", approve),
    path("notifications", page, {"template": "notifications.html"}),
    path("settings", page, {"template": "settings.html"}),
    path("sign-in", LoginView.as_view(template_name="sign_in.html")),
    path("sign-out", LogoutView.as_view()),
    path("noticebar-token", notices.token),
    path("noticebar-worker.js", notices.push_worker),
    path("site.css", serve, {"path": "site.css", "document_root": Path(__file__).parents[2]}),
]
